package project

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/irqcheck/irqcheck/internal/config"
)

const findDepth = 4 // directories below the one that is searched

// kinds lists the descriptions that Find takes, the most exact first. A Makefile is not among them.
var kinds = []string{databaseName, ".cproject", ".uvprojx", ".uvproj", ".ewp"}

// toolDirectory matches the directories in which tools keep their files about the project above them.
var toolDirectory = regexp.MustCompile(`(?i)(^|/)([^/]*build[^/]*|out|debug|release|mdk[^/]*|keil[^/]*|rvmdk|ewarm[^/]*|iar[^/]*|stm32cubeide|sw4stm32|truestudio)(/.*|$)`)

// ErrNotFound says that a directory has no build description.
var ErrNotFound = errors.New("no C files to check: name files, a directory or a build description")

// Find returns the description of the project in a directory, and the build in it if the directory tells which.
// If above is set it also takes, like clangd, a compilation database from further up.
func Find(dir string, c config.Config, above bool) (path, build string, err error) {
	if path = filepath.Join(dir, databaseName); exists(path) {
		return path, "", nil
	}
	found := descriptionsIn(dir, findDepth, c)
	project := func(path string) string {
		relative, _ := filepath.Rel(dir, filepath.Dir(path))
		return toolDirectory.ReplaceAllString("./"+filepath.ToSlash(relative), "")
	}
	depth := func(path string) int { return strings.Count(strings.TrimSuffix(project(path), "/."), "/") }
	slices.SortStableFunc(found, func(a, b string) int { return (depth(a)-depth(b))*len(kinds) + kindOf(a) - kindOf(b) })
	rivals := slices.DeleteFunc(slices.Clone(found), func(other string) bool {
		return depth(other) > depth(found[0]) || kindOf(other) > kindOf(found[0]) && (depth(other) == 0 || project(other) == project(found[0]))
	})
	switch {
	case len(rivals) == 1:
		return rivals[0], "", nil
	case len(rivals) > 1:
		return "", "", fmt.Errorf("there are %d build descriptions here: name one%s", len(rivals), listed(rivals))
	}
	if above {
		if path, build = findAbove(dir, c); path != "" {
			return path, build, nil
		}
	}
	return "", "", fmt.Errorf("%w%s", ErrNotFound, hintFor(dir))
}

func kindOf(path string) int {
	return slices.IndexFunc(kinds, func(kind string) bool { return strings.HasSuffix(strings.ToLower(path), kind) })
}

func descriptionsIn(dir string, depth int, c config.Config) (found []string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		switch name := entry.Name(); {
		case entry.IsDir():
			if depth > 0 && !strings.HasPrefix(name, ".") && !c.IsVendor(filepath.Join(name, "file")) {
				found = append(found, descriptionsIn(path, depth-1, c)...)
			}
		case kindOf(name) < 0 || strings.HasPrefix(name, "Backup ") || strings.HasPrefix(name, "._"):
		case name != ".cproject" || !strings.Contains(peek(path), `managedBuildOn="false"`):
			found = append(found, path)
		}
	}
	return found
}

// findAbove returns the nearest database above a directory, in the same repository, that builds a file of it.
func findAbove(dir string, c config.Config) (path, name string) {
	for up := dir; !exists(filepath.Join(up, ".git")) && identity(up) != identity(filepath.Join(up, "..")); {
		up = filepath.Join(up, "..")
		for _, path := range []string{filepath.Join(up, databaseName), filepath.Join(up, "build", databaseName)} {
			if exists(path) && readBuilds(path, c, func(builds []build) error {
				if own := buildsOf(builds, []string{dir}); len(own) > 0 {
					if len(own) == 1 {
						name = own[0].name
					}
					return nil
				} else if len(builds) > 1 {
					return ErrNotFound
				}
				if commands, err := builds[0].commands(); err != nil || !hasC(commandsBeneath(dir, commands)) {
					return ErrNotFound
				}
				return nil
			}) == nil {
				return path, name
			}
		}
	}
	return "", ""
}

// hintFor says how to get a description of what a directory seems to hold.
func hintFor(dir string) string {
	has := func(name string) bool { return exists(filepath.Join(dir, name)) }
	entries, _ := os.ReadDir(dir)
	var makefiles []string
	for _, entry := range entries {
		if name := entry.Name(); IsMakefile(filepath.Join(dir, name)) && filepath.Ext(name) == "" {
			makefiles = append(makefiles, name)
		}
	}
	switch {
	case has("CMakeLists.txt"):
		return "\nFor CMake, configure the project once with -B build -DCMAKE_EXPORT_COMPILE_COMMANDS=ON"
	case len(makefiles) > 0:
		return "\nTo take them from a dry run of make, which runs parts of the Makefile:" + listed(prefixed("irqcheck check ", makefiles))
	case len(filesIn(dir, ".ino")) > 0:
		return "\nThis is an Arduino sketch, which is C++, and C++ is not read"
	case has("platformio.ini"):
		return "\nFor PlatformIO, run pio run -t compiledb once"
	}
	return ""
}

func prefixed(prefix string, names []string) (lines []string) {
	for _, name := range names {
		lines = append(lines, prefix+name)
	}
	return lines
}

// filesIn returns the files of a directory that have an extension.
func filesIn(dir, extension string) (files []string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if strings.EqualFold(filepath.Ext(entry.Name()), extension) {
			files = append(files, filepath.Join(dir, entry.Name()))
		}
	}
	return files
}
