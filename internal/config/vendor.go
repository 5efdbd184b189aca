package config

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// usualVendors are the directories in which SDKs, kernels and toolchains keep their code. Names
// such as drivers, lib and bsp are missing because teams keep their own code there as often.
const usualVendors = "{*_hal_driver,*stdperiph*,peripheral/{inc,src},fwlib,cmsis*,drivers/bsp,middlewares,rte,packs," +
	"vendor,third{,_,-}party,3rd{,_,-}party,external,_deps,sdk,*[_-]sdk,*[_-]sdk[_-]*,nrfx,libopencm3,tinyusb,lwip," +
	"freertos,freertos-kernel,threadx,zephyr,rt-thread,ucos*,riot,usr/{include,lib,share},arm-none-eabi}/*"

// IsVendor reports whether a file is somebody else's code. The last pattern that matches decides.
func (c Config) IsVendor(file string) bool {
	name := fromHere(file)
	for _, pattern := range slices.Backward(c.Vendor) {
		if pattern, own := strings.CutPrefix(pattern, "!"); covers(fromHere(pattern), name) {
			return !own
		}
	}
	return covers(usualVendors, name) || isAboveExample(name)
}

// isAboveExample reports whether the working directory is among the examples of a library, and a file is the library's.
func isAboveExample(name string) bool {
	here, _ := os.Getwd() // without it, no file is
	for ; strings.HasPrefix(name, "../"); name, here = name[len("../"):], filepath.Dir(here) {
		if slices.Contains([]string{"examples", "samples", "demos"}, strings.ToLower(filepath.Base(here))) {
			return true
		}
	}
	return false
}

// covers reports whether a pattern matches a run of the names in a path.
func covers(pattern, name string) bool { return doublestar.MatchUnvalidated("**/"+pattern+"/**", name) }

// fromHere spells a path from the working directory, so that the names above the project do not count.
func fromHere(name string) string {
	if filepath.IsAbs(name) {
		working, _ := os.Getwd()
		if relative, err := filepath.Rel(working, name); err == nil {
			name = relative
		}
	}
	return path.Clean(strings.ToLower(strings.ReplaceAll(name, `\`, "/")))
}

func (c Config) validateVendor() error {
	for _, pattern := range c.Vendor {
		if !doublestar.ValidatePattern(fromHere(pattern)) {
			return fmt.Errorf("vendor is %q, but must be a pattern such as lib/** or *_hal", pattern)
		}
	}
	return nil
}
