package sdk

import (
	"context"
	"errors"
	"strings"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

// Match these with errors.Is. A call whose context ended matches that context's error.
var (
	// ErrInvalid means that the request could never succeed, such as a label value with a space in it.
	ErrInvalid = errors.New("invalid argument")
	// ErrNotFound means that the counter or list is not declared, or that the list lacks the value.
	ErrNotFound = errors.New("not found")
	// ErrExists means that the list already holds the value.
	ErrExists = errors.New("already exists")
	// ErrOutOfRange means that a count or capacity would leave its bounds, or that the list or server is full.
	ErrOutOfRange = errors.New("out of range")
)

type callError struct {
	call  string
	kind  error
	cause error
}

func (e *callError) Error() string {
	return "sdk: " + e.call + ": " + status.Convert(e.cause).Message()
}
func (e *callError) Is(target error) bool { return target == e.kind }
func (e *callError) Unwrap() error        { return e.cause }

func wrap(call string, err error) error {
	if err == nil {
		return nil
	}
	return &callError{call: call, kind: kindOf(status.Convert(err)), cause: err}
}

// kindOf has to read the text, because the protocol gives most refusals the code Unknown. It trusts only the
// start of the text where it can, since the rest may quote the caller's values.
func kindOf(s *status.Status) error {
	starts := func(prefix string) bool { return strings.HasPrefix(s.Message(), prefix) }
	switch {
	case s.Code() == codes.Canceled:
		return context.Canceled
	case s.Code() == codes.DeadlineExceeded:
		return context.DeadlineExceeded
	case s.Code() == codes.InvalidArgument, starts("invalid argument"):
		return ErrInvalid
	case s.Code() != codes.Unknown:
		return nil
	case starts("counter not found"), starts("list not found"), starts("not found"):
		return ErrNotFound
	case starts("already exists"):
		return ErrExists
	case starts("out of range"), strings.HasSuffix(s.Message(), "at capacity"):
		return ErrOutOfRange
	}
	return nil
}
