package kernel

import (
	"os"

	"golang.org/x/sys/cpu"
)

// UseAVX2 says whether assembly kernels run. It is decided at start-up; setting TENON_NO_ASSEMBLY turns it off.
// Only a test with no query running may change it.
var UseAVX2 = cpu.X86.HasAVX2 && cpu.X86.HasBMI2 && os.Getenv("TENON_NO_ASSEMBLY") == ""
