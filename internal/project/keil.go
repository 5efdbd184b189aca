package project

import (
	"cmp"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// readKeil returns a build for each target of a µVision project.
func readKeil(d description) (builds []build, err error) {
	root, err := parseXML(d.path, d.text, "Project")
	current, extension := "", filepath.Ext(d.path)
	path := respell(strings.TrimSuffix(d.path, extension) + strings.Replace(strings.ToLower(extension), "proj", "opt", 1))
	options, _ := parseXML(path, peek(path), "ProjectOpt") // the user's own settings, which the build does not need
	for _, target := range options.all("Target") {
		if target.text("TargetOption/OPTFL/IsCurrentTarget") == "1" {
			current = target.text("TargetName")
		}
	}
	for _, target := range root.all("Targets/Target") {
		name := target.text("TargetName")
		builds = append(builds, build{name: name, current: name == current, commands: func() ([]*command, error) { return d.keilCommands(root, target) }})
	}
	return builds, err
}

func (d description) keilCommands(root, target *element) (commands []*command, err error) {
	settings := target.first("TargetOption")
	compiler, err := keilCompiler(target, settings)
	if err != nil {
		return nil, fmt.Errorf("%s:%d: %w", d.path, target.line, err)
	}
	// The compiler runs in the project's directory.
	last := []string{"-I."}
	name := target.text("TargetName")
	inTarget := func(e *element) bool {
		return slices.ContainsFunc(e.all("targetInfos/targetInfo"), func(t *element) bool { return t.attribute("name") == name && t.attribute("excluded") != "1" })
	}
	if slices.ContainsFunc(root.all("RTE/components/component"), inTarget) {
		if dir := "RTE/_" + strings.ReplaceAll(name, " ", "_"); exists(d.locate(dir)) {
			last = append(last, "-D_RTE_", "-I"+dir)
		}
	}
	for _, group := range target.all("Groups/Group") {
		for _, file := range group.all("Files/File") {
			levels := []*element{settings, group.first("GroupOption"), file.first("FileOption")}
			// 0 leaves a group or file out, and 2 follows the level above.
			if slices.ContainsFunc(levels[1:], func(e *element) bool { return e.text("CommonProperty/IncludeInBuild") == "0" }) ||
				!slices.Contains([]string{"", "1", "2", "8"}, file.text("FileType")) {
				continue
			}
			words, before := slices.Clone(compiler), len(commands)
			for _, level := range levels {
				words = append(words, keilOptions(level)...)
			}
			if commands, err = d.add(commands, file.text("FilePath"), file.line, append(words, last...), d.locate); err != nil {
				return nil, err
			}
			if len(commands) > before && file.text("FileType") == "8" {
				commands[before].foreign = true
			}
		}
	}
	// Of a software component, only the files that µVision has copied into the project are at hand.
	for _, file := range root.all("RTE/files/file") {
		if instance := file.first("instance"); instance != nil && instance.attribute("removed") != "1" && inTarget(file) {
			words := slices.Concat(compiler, keilOptions(settings), last)
			if commands, err = d.add(commands, file.text("instance"), file.line, words, d.locate); err != nil {
				return nil, err
			}
		}
	}
	return commands, nil
}

// keilCompiler returns the start of every command of a target.
func keilCompiler(target, settings *element) ([]string, error) {
	device, _, _ := strings.Cut(settings.text("TargetCommonOption/Device"), ":")
	if model := settings.first("Target51"); model != nil {
		memory := map[string]string{"1": "medium", "2": "large"}[model.text("Target51Misc/MemoryModel")]
		return []string{"c51", "-mmcu=" + device, "-fsigned-char", "--model-" + cmp.Or(memory, "small")}, nil
	}
	arm := settings.first("TargetArmAds")
	if arm == nil && settings.first("TargetArm") == nil {
		return nil, fmt.Errorf("the toolset %q is not read: only those for Arm and the 8051 are", target.text("ToolsetName"))
	}
	cpu := settings.text("TargetCommonOption/Cpu")
	_, core, _ := strings.Cut(cpu, `CPUTYPE("`)
	core, _, _ = strings.Cut(cmp.Or(core, strings.Trim(arm.text("ArmAdsMisc/AdsCpuType"), `"`)), `"`)
	words := []string{"armcc", "-mmcu=" + device, "-mcpu=" + core}
	add := func(condition bool, flags ...string) {
		if condition {
			words = append(words, flags...)
		}
	}
	switch {
	case arm == nil:
		words[0] = "arm-none-eabi-gcc"
	case target.text("uAC6") == "1":
		words[0] = "armclang"
		add(arm.text("Cads/vShortEn") == "0", "-fno-short-enums")
		add(arm.text("Cads/vShortWch") == "1", "-fshort-wchar")
	default:
		add(arm.text("Cads/EnumInt") == "1", "-fno-short-enums")
	}
	add(strings.Contains(cpu, "FPU") && arm.text("ArmAdsMisc/RvdsVP") == "2", "-mfpu=fpv4-sp-d16")
	add(strings.Contains(cpu, "FPU") && arm.text("ArmAdsMisc/RvdsVP") == "3", "-mfpu=fpv5-d16")
	add(arm.text("Cads/PlainCh") == "1", "-fsigned-char")
	add(arm.text("ArmAdsMisc/useUlib") == "1", "-D__MICROLIB")
	add(!strings.Contains(arm.text("Cads/VariousControls/Define"), "STM32F10X_"), densityOf(device)...)
	return append(words, "-D__UVISION_VERSION=538"), nil
}

var stm32f1 = regexp.MustCompile(`(?i)^STM32F10(\d)\w(\w)`)

// densityOf returns the definition that the device pack of the STM32F1 adds for ST's standard library.
func densityOf(device string) []string {
	m := stm32f1.FindStringSubmatch(strings.ToUpper(device))
	if m == nil {
		return nil
	}
	density := map[string]string{"4": "LD", "6": "LD", "8": "MD", "B": "MD", "F": "XL", "G": "XL"}[m[2]]
	switch density = cmp.Or(density, "HD"); m[1] {
	case "0":
		density += "_VL"
	case "5", "7":
		density = "CL"
	}
	return []string{"-DSTM32F10X_" + density}
}

var keilMacro = regexp.MustCompile(`(?:[^\s,("']|\([^)]*\)|"[^"]*"|'[^']*')+`)

// keilOptions returns what a target, a group or a file adds to the options of the level above.
func keilOptions(level *element) (words []string) {
	tool := cmp.Or(level.first("*/Cads"), level.first("*/C51"), level.first("*/Carm"))
	controls, line := tool.first("VariousControls"), commandLine{windows: true}
	macros := func(list string) (names []string) {
		for _, macro := range keilMacro.FindAllString(strings.ReplaceAll(controls.text(list), " = ", "="), -1) {
			names = append(names, strings.Join(line.split(strings.ReplaceAll(macro, "'", "")), " "))
		}
		return names
	}
	if optimization := tool.text("Optim"); optimization == "1" {
		words = append(words, "-O0")
	} else if optimization != "0" && optimization != "" {
		words = append(words, "-O1")
	}
	return slices.Concat(words, flagged("-D", macros("Define")), flagged("-U", macros("Undefine")),
		flagged("-I", strings.Split(strings.ReplaceAll(controls.text("IncludePath"), `"`, ""), ";")), line.split(controls.text("MiscControls")))
}
