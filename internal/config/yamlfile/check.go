package yamlfile

import "reflect"

// Checker is a struct with rules that span its fields.
type Checker interface{ Check() error }

// Check is a rule that a type cannot have as a method, because it needs a heavier package.
// It is given a pointer to each value that is read.
type Check func(value any) error

// CheckOf makes a Check for the values of one type.
func CheckOf[T any](check func(*T) error) Check {
	return func(value any) error {
		if typed, ok := value.(*T); ok {
			return check(typed)
		}
		return nil
	}
}

func (d *decoder) check(value reflect.Value) error {
	pointer := value.Addr().Interface()
	for _, check := range d.checks {
		if err := check(pointer); err != nil {
			return err
		}
	}
	if checker, ok := pointer.(Checker); ok {
		return checker.Check()
	}
	return nil
}
