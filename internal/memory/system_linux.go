package memory

import "golang.org/x/sys/unix"

// DefaultLimit returns four fifths of the machine's memory.
func DefaultLimit() int64 {
	var info unix.Sysinfo_t
	if unix.Sysinfo(&info) != nil {
		return unlimited
	}
	return int64(info.Totalram) * int64(info.Unit) / 5 * 4
}
