package service

import (
	"errors"
	"fmt"
)

// The ways in which a question is refused. Any other error is the store's.
var (
	ErrNotFound  = errors.New("there is no such job of yours")
	ErrForbidden = errors.New("this is for admins")
	ErrInvalid   = errors.New("the request cannot be used")
	ErrScheduler = errors.New("the scheduler does not answer")
)

// kindError is one of those, in the words of its cause.
type kindError struct{ kind, cause error }

func (e kindError) Error() string   { return e.cause.Error() }
func (e kindError) Unwrap() []error { return []error{e.kind, e.cause} }

func invalid(format string, args ...any) error {
	return kindError{ErrInvalid, fmt.Errorf(format, args...)}
}

func notFound(format string, args ...any) error {
	return kindError{ErrNotFound, fmt.Errorf(format, args...)}
}

func schedulerError(err error) error { return kindError{ErrScheduler, err} }
