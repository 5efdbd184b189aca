package project

import (
	"cmp"
	"fmt"
	"maps"
	"net/url"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/irqcheck/irqcheck/internal/textfile"
)

// workspace is an Eclipse project as the IDE shows it: the files in its directory, and links to others.
type workspace struct {
	description
	name  string
	links map[string]link // by the path in the project
	file  string          // the .project that has them
}

type link struct {
	location string
	line     int
}

// readEclipse returns a build for each configuration of a managed CDT project, such as STM32CubeIDE's.
func readEclipse(d description) (builds []build, err error) {
	root, err := parseXML(d.path, d.text, "cproject")
	if err != nil {
		return nil, err
	}
	w, err := readWorkspace(d)
	if err != nil {
		return nil, err
	}
	for _, configuration := range root.all("storageModule/cconfiguration/storageModule/configuration") {
		builds = append(builds, build{name: configuration.attribute("name"), commands: func() ([]*command, error) { return w.commands(configuration) }})
	}
	return builds, nil
}

func readWorkspace(d description) (*workspace, error) {
	w := &workspace{description: d, links: map[string]link{}, file: filepath.Join(filepath.Dir(d.path), ".project")}
	if !exists(w.file) {
		return w, nil
	}
	text, err := textfile.Read(w.file, "")
	if err != nil {
		return nil, err
	}
	root, err := parseXML(w.file, text, "projectDescription")
	if err != nil {
		return nil, err
	}
	w.name = root.text("name")
	variables := map[string]string{"PROJECT_LOC": filepath.ToSlash(d.paths.home), "WORKSPACE_LOC": filepath.ToSlash(filepath.Dir(d.paths.home))}
	resolve := func(uri string) string {
		if plain, err := url.PathUnescape(uri); err == nil {
			uri = plain
		}
		return pathVariable.ReplaceAllStringFunc(slashed(strings.TrimPrefix(uri, "file:")), func(use string) string {
			m := pathVariable.FindStringSubmatch(use)
			up, _ := strconv.Atoi(m[1])
			if value, known := variables[m[2]]; known {
				return value + strings.Repeat("/..", up)
			}
			return use
		})
	}
	for _, variable := range root.all("variableList/variable") {
		variables[variable.text("name")] = resolve(variable.text("value"))
	}
	for _, l := range root.all("linkedResources/link") {
		if location := cmp.Or(l.text("locationURI"), l.text("location")); !strings.HasPrefix(location, "virtual:") {
			w.links[l.text("name")] = link{resolve(location), l.line}
		}
	}
	return w, nil
}

var pathVariable = regexp.MustCompile(`^(?:\$\{)?(?:PARENT-(\d\d?)-)?(\w+)\}?`)

// onDisk returns where a path in the project leads.
func (w *workspace) onDisk(name string) string {
	for dir := name; dir != "." && dir != "/"; dir = path.Dir(dir) {
		if l, linked := w.links[dir]; linked {
			return l.location + name[len(dir):]
		}
	}
	return path.Join(filepath.ToSlash(w.paths.home), name)
}

// sources returns the path in the project of each source file beneath a folder of it.
func (w *workspace) sources(folder string) (names []string) {
	for _, top := range append([]string{folder}, slices.Sorted(maps.Keys(w.links))...) {
		if !within(folder, top) {
			continue
		}
		if isSource(top) {
			names = append(names, top)
			continue
		}
		dir := w.locate(w.onDisk(top))
		files, _ := walk(dir) // an entry may name a folder that is only in the IDE
		for _, file := range files {
			relative, _ := beneath(dir, file.file.Path)
			names = append(names, path.Join(top, filepath.ToSlash(relative)))
		}
	}
	return names
}

func within(folder, name string) bool {
	return folder == "." || strings.HasPrefix(name+"/", folder+"/")
}

func (w *workspace) commands(configuration *element) (commands []*command, err error) {
	if configuration.first("folderInfo/toolChain/builder").attribute("managedBuildOn") == "false" {
		return nil, fmt.Errorf("%s:%d: the project is built by a Makefile of its own: name that", w.path, configuration.line)
	}
	locate := w.locator(configuration.attribute("name"))
	entries := configuration.all("sourceEntries/entry")
	if len(entries) == 0 {
		entries = []*element{nil}
	}
	for _, entry := range entries {
		folder := path.Clean(slashed(entry.attribute("name")))
		for _, name := range w.sources(folder) {
			if slices.ContainsFunc(strings.Split(slashed(entry.attribute("excluding")), "|"), func(pattern string) bool {
				return pattern != "" && doublestar.MatchUnvalidated(path.Join(folder, pattern, "**"), name)
			}) {
				continue
			}
			d := w.description
			d.path = w.file // only a link can name a file that is not there
			if commands, err = d.add(commands, w.onDisk(name), w.links[name].line, eclipseWords(configuration, name), locate); err != nil {
				return nil, err
			}
		}
	}
	return commands, nil
}

var workspacePath = regexp.MustCompile(`\$\{workspace_loc:/?[^/}]*([^}]*)\}(.*)`)

// locator returns what finds the paths of options. A relative one starts in the directory of the build.
func (w *workspace) locator(configuration string) func(string) string {
	home := filepath.ToSlash(w.paths.home)
	variables := strings.NewReplacer(`"`, "", `\`, "/", "${ProjName}", cmp.Or(w.name, path.Base(home)), "${ConfigName}", configuration,
		"${ProjDirPath}", home, "${PROJECT_LOC}", home, "${PROJECT_ROOT}", home, "${project_loc}", home, "${workspace_loc}", path.Dir(home))
	return func(name string) string {
		name = variables.Replace(name)
		if m := workspacePath.FindStringSubmatch(name); m != nil {
			name = w.onDisk(path.Join(".", m[1], m[2]))
		}
		return w.paths.locate(configuration, name)
	}
}

var (
	cCompiler      = regexp.MustCompile(`(?i)\.c\.compiler|\.gcc\.exe|\.compiler(Debug|Release)|tool\.compiler`)
	eclipseCore    = regexp.MustCompile(`(?i)(?:cortex-m|\.cm)(\d+(?:plus)?)`)
	instanceNumber = regexp.MustCompile(`(\.\d+)+$`)
)

// eclipseWords returns the command for a file. An option of a folder or file replaces that of the folder above.
func eclipseWords(configuration *element, file string) []string {
	scopes := slices.DeleteFunc(slices.Concat(configuration.all("folderInfo"), configuration.all("fileInfo")), func(e *element) bool {
		return !within(path.Clean(e.attribute("resourcePath")), file)
	})
	slices.SortStableFunc(scopes, func(a, b *element) int { return len(a.attribute("resourcePath")) - len(b.attribute("resourcePath")) })
	chosen := map[string]*element{}
	for _, scope := range scopes {
		set := scope.all("toolChain/option")
		for _, tool := range slices.Concat(scope.all("toolChain/tool"), scope.all("tool")) {
			if cCompiler.MatchString(tool.attribute("id") + " " + tool.attribute("superClass")) {
				set = append(set, tool.all("option")...)
			}
		}
		for _, option := range set {
			chosen[instanceNumber.ReplaceAllString(cmp.Or(option.attribute("superClass"), option.attribute("id")), "")] = option
		}
	}
	toolchain := configuration.first("folderInfo/toolChain")
	words := []string{eclipseCompiler(strings.ToLower(toolchain.attribute("id") + toolchain.attribute("superClass")))}
	for _, id := range slices.Sorted(maps.Keys(chosen)) {
		words = append(words, eclipseOption(strings.ToLower(id), chosen[id])...)
	}
	// The name of a part with two cores does not say which this is.
	for define, core := range map[string]string{"CORE_CM4": "cortex-m4", "CORE_CM0PLUS": "cortex-m0plus"} {
		if slices.Contains(words, define) {
			words = append(words, "-mcpu="+core)
		}
	}
	return words
}

func eclipseCompiler(toolchain string) string {
	for _, known := range [][2]string{
		{"riscv", "riscv32-gcc"}, {"msp430", "cl430"}, {"avr", "avr-gcc"},
		{"stm32", "arm-gcc"}, {"ac6", "arm-gcc"}, {"atollic", "arm-gcc"}, {"crt.advproject", "arm-gcc"}, {"arm", "arm-gcc"},
	} {
		if strings.Contains(toolchain, known[0]) {
			return known[1]
		}
	}
	return "gcc"
}

func eclipseOption(id string, option *element) []string {
	var values []string
	for _, item := range option.all("listOptionValue") {
		values = append(values, item.attribute("value"))
	}
	value := option.attribute("value")
	choice := strings.ToLower(value[strings.LastIndex(value, ".")+1:])
	switch kind, line := option.attribute("valueType"), (commandLine{}); {
	case kind == "includePath":
		return flagged("-I", values)
	case kind == "includeFiles":
		return flagged("-include", values)
	case kind == "undefDefinedSymbols":
		return flagged("-U", values)
	case kind == "definedSymbols":
		// Older versions hand a definition to the shell as it is typed.
		for i, definition := range values {
			if strings.ContainsAny(definition, `\'`) || strings.Contains(definition, `="__`) {
				values[i] = strings.Join(line.split(definition), " ")
			}
		}
		return flagged("-D", values)
	case strings.HasSuffix(id, "mcu"):
		return []string{"-mmcu=" + value}
	case kind == "enumerated" && eclipseCore.MatchString(value):
		return []string{"-mcpu=cortex-m" + eclipseCore.FindStringSubmatch(value)[1]}
	case strings.HasSuffix(id, "floatabi") || strings.HasSuffix(id, "fpu.abi"):
		return []string{"-mfloat-abi=" + choice}
	case strings.HasSuffix(id, ".fpu") && choice != "no":
		return []string{"-mfpu=" + choice}
	case strings.HasSuffix(id, "optimization.level") && choice != "":
		levels := map[string]string{"none": "0", "optimize": "1", "more": "2", "most": "3", "size": "s", "debug": "g"}
		return []string{"-O" + cmp.Or(levels[choice], strings.TrimPrefix(choice, "o"))}
	case strings.HasSuffix(id, "mcmse") && value == "true":
		return []string{"-mcmse"}
	case strings.HasSuffix(id, "signedchar") && !strings.HasSuffix(id, "unsignedchar") && value == "true":
		return []string{"-fsigned-char"}
	case strings.HasSuffix(id, "other") || strings.HasSuffix(id, "otherflags"):
		return line.split(value + " " + strings.Join(values, " "))
	}
	return nil
}
