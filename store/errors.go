package store

import (
	"errors"
	"fmt"
)

// ErrFailed matches any error of reading or writing a store.
var ErrFailed = errors.New("the store cannot be used")

// Errorf is fmt.Errorf for an error that matches ErrFailed.
func Errorf(format string, args ...any) error { return failure{fmt.Errorf(format, args...)} }

type failure struct{ error }

func (f failure) Unwrap() error { return f.error }

func (failure) Is(target error) bool { return target == ErrFailed }
