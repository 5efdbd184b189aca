package tuning

import (
	"fmt"
	"strings"
)

// Table returns the limits of a group, such as &Flow{}, as the Markdown table that the manual must hold.
func Table(group any) string {
	var text strings.Builder
	text.WriteString("| Limit | Default | Meaning |\n|---|---|---|\n")
	for field := range fields(group) {
		fmt.Fprintf(&text, "| `%s` | %d | %s |\n", field.Name, number(field, "default"), field.Tag.Get("help"))
	}
	return text.String()
}
