package main

import (
	"embed"
	"os"
	"text/template"
)

//go:embed completion
var completionScripts embed.FS

type completionCommand struct {
	Shell string `arg:"" enum:"bash,zsh,fish" help:"bash, zsh or fish."`
}

// Run fills in the shell's script with the commands and flags that kong knows.
func (c *completionCommand) Run() error {
	parser, err := newParser(commands())
	if err != nil {
		return err
	}
	scripts, err := template.ParseFS(completionScripts, "completion/*")
	if err != nil {
		return err
	}
	return scripts.ExecuteTemplate(os.Stdout, c.Shell+".tmpl", parser.Model.Children)
}
