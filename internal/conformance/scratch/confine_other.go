//go:build !linux

package scratch

import (
	"errors"
	"syscall"
)

func confine(string) (*syscall.SysProcAttr, error) {
	return nil, errors.New("a scratch PostgreSQL needs Linux: give a connection string")
}
