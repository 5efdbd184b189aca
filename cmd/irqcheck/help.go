package main

const description = `Finds races in interrupt-driven C, and shows or refutes each one.

	irqcheck check
	irqcheck check --isr timer_isr main.c
	irqcheck check --target avr --mcu atmega328p src/*.c

Exit status: 0 nothing to report; 1 a finding happens; 2 bad usage or input; 3 something is unknown.`

type command struct {
	name, summary string
	flags         any
}

func commands() []command {
	return []command{
		{"check", "Find every race in a program.", &checkCommand{}},
		{"init", "Write an irqcheck.toml for the project in this directory.", &initCommand{}},
		{"verify", "Confirm or refute one suspicion.", &verifyCommand{}},
		{"triage", "Give a verdict on each warning of another tool.", &triageCommand{}},
		{"replay", "Step through a saved witness, without the solver.", &replayCommand{}},
		{"merge", "Join the JSON reports of the shards of one check.", &mergeCommand{}},
		{"seqz", "Print the sequentialized program as C.", &seqzCommand{}},
		{"racebench", "Score irqcheck on a checkout of RaceBench.", &racebenchCommand{}},
		{"completion", "Print a completion script for a shell.", &completionCommand{}},
	}
}

func (*checkCommand) Help() string {
	return `With no files it finds the compile_commands.json, or the Keil, IAR or STM32CubeIDE project. Every flag
can also stand in irqcheck.toml. Examples:

	irqcheck check
	irqcheck check MDK-ARM/app.uvprojx --build Release
	irqcheck check Makefile BOARD=nucleo
	irqcheck check --isr timer_isr --isr uart_isr:2 main.c
	irqcheck check --target cortex-m3 --rtos freertos -Iinc -DSTM32F103xB src/*.c
	irqcheck check --compile-commands build/compile_commands.json -o report.html`
}

func (*initCommand) Help() string {
	return `It takes the files and flags of check, and adds a commented entry for each function that is missing. Examples:

	irqcheck init
	irqcheck init --target avr --mcu atmega328p src`
}

func (*verifyCommand) Help() string {
	return `Three places are an access, the access that intrudes, and the next access. Examples:

	irqcheck verify --var ticks main.c timer.c
	irqcheck verify --at main.c:40:read --at timer.c:12:write main.c timer.c
	irqcheck verify --at main.c:40 --at timer.c:12 --at main.c:41 main.c timer.c`
}

func (*triageCommand) Help() string {
	return `The format of the warnings is told from their content. Examples:

	irqcheck triage --warnings tsan.log --rtos pthreads server.c
	irqcheck triage --warnings analyser.sarif -o triaged.sarif src/*.c`
}

func (*replayCommand) Help() string {
	return `It refuses a witness whose sources have changed. Example:

	irqcheck check --save-witnesses witnesses --isr timer_isr main.c
	irqcheck replay witnesses/access-order-FINGERPRINT.json`
}

func (*mergeCommand) Help() string {
	return `Example:

	irqcheck check --shard 1/2 -o 1.json src/*.c
	irqcheck check --shard 2/2 -o 2.json src/*.c
	irqcheck merge 1.json 2.json`
}

func (*seqzCommand) Help() string {
	return `Example:

	irqcheck seqz --isr timer_isr main.c > sequential.c`
}

func (*completionCommand) Help() string {
	return `Examples:

	source <(irqcheck completion bash)
	irqcheck completion fish > ~/.config/fish/completions/irqcheck.fish`
}
