package project

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
)

// iarSettings has the states of each option of the compiler and the chip, by its name.
type iarSettings map[string][]string

// with returns the settings that a project, group or file has in a configuration. Its own replace those above.
func (s iarSettings) with(configuration *element) iarSettings {
	own := maps.Clone(s)
	for _, tool := range configuration.all("settings") {
		if name := tool.text("name"); name == "General" || strings.HasPrefix(name, "ICC") {
			for _, option := range tool.all("data/option") {
				own[option.text("name")] = option.texts("state")
			}
		}
	}
	return own
}

// states returns those of the first option that has any: each toolchain and version has its own names.
func (s iarSettings) states(names ...string) []string {
	for _, name := range names {
		if strings.Join(s[name], "") != "" {
			return s[name]
		}
	}
	return []string{""}
}

// iarCores gives the core by its number in the menu, for a project that names no chip.
var iarCores = map[string]string{"34": "m0", "35": "m0plus", "38": "m3", "39": "m4", "40": "m4", "41": "m7"}

func (s iarSettings) words(toolchain string) []string {
	chip := s.states("OGChipSelectEditMenu", "GenDeviceSelectMenu", "GDeviceSelect", "OGChipSelectMenu")[0]
	chip, _, _ = strings.Cut(strings.ReplaceAll(chip, "\t", " "), " ")
	words := []string{"icc" + strings.TrimPrefix(strings.ToLower(toolchain), "msp")}
	if s.states("OGCoreOrChip")[0] == "0" || strings.EqualFold(chip, "default") {
		chip = ""
	}
	if chip != "" {
		words = append(words, "-mmcu="+chip)
	}
	if core := iarCores[s.states("CoreVariant", "Variant")[0]]; toolchain == "ARM" && core != "" && targetOf(chip) == "" {
		words = append(words, "-mcpu=cortex-"+core)
	}
	// The menu keeps its last choice when a chip without the unit is selected.
	if unit := s.states("FPU2", "FPU")[0]; unit != "" && unit != "0" && !slices.Contains([]string{"cortex-m0", "cortex-m0plus", "cortex-m23", "cortex-m3"}, targetOf(chip)) {
		words = append(words, "-mfpu=fpv4-sp-d16")
	}
	if s.states("CCSignedPlainChar")[0] == "0" {
		words = append(words, "-fsigned-char")
	}
	if s.states("CCOptLevel", "IccOptLevel")[0] != "0" {
		words = append(words, "-O1")
	}
	words = slices.Concat(words, flagged("-D", s.states("CCDefines", "Compiler Defines")),
		flagged("-I", s.states("CCIncludePath2", "newCCIncludePaths", "CCIncludePaths", "Compiler Include Paths", "Includes")),
		flagged("-include", s.states("PreInclude", "CCPreInclude")))
	if s.states("IExtraOptionsCheck", "CCExtraOptionsCheck")[0] == "1" {
		words = append(words, commandLine{windows: true}.split(strings.Join(s.states("IExtraOptions", "CCExtraOptions"), " "))...)
	}
	return words
}

// readIAR returns a build for each configuration of an Embedded Workbench project.
func readIAR(d description) (builds []build, err error) {
	root, err := parseXML(d.path, d.text, "project")
	var current []string // as PROJECT/CONFIGURATION
	for _, path := range filesIn(filepath.Join(filepath.Dir(d.path), "settings"), ".wsdt") {
		workspace, _ := parseXML(path, peek(path), "Workspace") // the user's own settings, which the build does not need
		current = append(current, workspace.texts("ConfigDictionary/CurrentConfigs/Project")...)
	}
	for _, configuration := range root.all("configuration") {
		name := configuration.text("name")
		builds = append(builds, build{name: name, current: slices.Contains(current, d.project()+"/"+name), commands: func() ([]*command, error) { return d.iarCommands(root, configuration) }})
	}
	return builds, err
}

func (d description) iarCommands(root, configuration *element) (commands []*command, err error) {
	name, toolchain := configuration.text("name"), configuration.text("toolchain/name")
	variables, err := d.iarVariables(name)
	if err != nil {
		return nil, err
	}
	expand := func(text string) string { return variables.Replace(variables.Replace(text)) }
	locate := func(path string) string { return d.locate(expand(strings.Trim(path, `"`))) }
	var visit func(*element, iarSettings) error
	visit = func(e *element, settings iarSettings) (err error) {
		if slices.Contains(e.texts("excluded/configuration"), name) {
			return nil
		}
		for _, own := range e.all("configuration") {
			if own.text("name") == name {
				settings = settings.with(own)
			}
		}
		// What lies in the toolchain's own directory is its library, which irqcheck has too.
		if file := expand(e.text("name")); e.name == "file" && !strings.Contains(file, "$TOOLKIT_DIR$") {
			commands, err = d.add(commands, file, e.line, settings.words(toolchain), locate)
		}
		for _, child := range e.children {
			if err == nil && (child.name == "group" || child.name == "file") {
				err = visit(child, settings)
			}
		}
		return err
	}
	if toolchain == "" {
		return nil, fmt.Errorf("%s:%d: the configuration names no toolchain", d.path, configuration.line)
	}
	err = visit(root, iarSettings{})
	return commands, err
}

func (d description) project() string {
	return strings.TrimSuffix(filepath.Base(d.path), filepath.Ext(d.path))
}

// iarVariables expands the argument variables of a project, and those of the workspaces beside it.
func (d description) iarVariables(configuration string) (*strings.Replacer, error) {
	pairs := []string{"$PROJ_DIR$", d.paths.home, "$WS_DIR$", d.paths.home, "$CONFIG_NAME$", configuration, "$PROJ_FNAME$", d.project()}
	for _, file := range filesIn(filepath.Dir(d.path), ".custom_argvars") {
		root, err := parseXML(file, peek(file), "iarUserArgVars")
		if err != nil {
			return nil, err
		}
		for _, group := range root.all("group") {
			for _, variable := range group.all("variable") {
				if group.attribute("active") != "false" {
					pairs = append(pairs, "$"+variable.text("name")+"$", variable.text("value"))
				}
			}
		}
	}
	return strings.NewReplacer(pairs...), nil
}
