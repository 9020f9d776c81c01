package proc

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"syscall"
)

// ErrNotRoot says that we cannot take on another user's rights.
var ErrNotRoot = errors.New("only root can act with the rights")

// RightsOf returns what Command.As needs to act as a user, which is nil if we
// are that user. It asks id(1), since a static binary cannot see LDAP users.
func RightsOf(ctx context.Context, run Runner, user string) (*syscall.Credential, error) {
	var ids [2][]uint32
	for i, flag := range []string{"-u", "-G"} {
		out, err := run(ctx, Command{Name: "id", Args: []string{flag, "--", user}})
		if err != nil {
			return nil, err
		}
		for field := range strings.FieldsSeq(out.Stdout) {
			if n, err := strconv.ParseUint(field, 10, 32); err == nil {
				ids[i] = append(ids[i], uint32(n))
			}
		}
		if len(ids[i]) == 0 {
			return nil, fmt.Errorf("id %s gave no number for %s", flag, user)
		}
	}
	switch uid := ids[0][0]; {
	case int(uid) == os.Geteuid():
		return nil, nil
	case os.Geteuid() != 0:
		return nil, fmt.Errorf("%w of %s", ErrNotRoot, user)
	default:
		return &syscall.Credential{Uid: uid, Gid: ids[1][0], Groups: ids[1]}, nil
	}
}
