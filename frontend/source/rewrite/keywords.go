package rewrite

func isQualifier(word string) bool {
	switch word {
	case "const", "volatile", "restrict", "_Atomic", "__const", "__volatile", "__volatile__", "__restrict", "__restrict__":
		return true
	}
	return false
}

func isTypeWord(word string) bool {
	switch word {
	case "void", "char", "short", "int", "long", "float", "double", "signed", "unsigned", "_Bool", "_Complex", "__signed", "__signed__":
		return true
	}
	return false
}

func isTagWord(word string) bool { return word == "struct" || word == "union" || word == "enum" }

func isInline(word string) bool {
	return word == "inline" || word == "__inline" || word == "__inline__"
}

func isAttribute(word string) bool { return word == "__attribute__" || word == "__attribute" }

func isAlignof(word string) bool {
	return word == "_Alignof" || word == "__alignof" || word == "__alignof__"
}

func isTypeof(word string) bool {
	return word == "typeof" || word == "__typeof" || word == "__typeof__"
}

// afterAttributes returns the index after the run of attributes that starts at i, if any.
func (u *unit) afterAttributes(i int) int {
	for isAttribute(u.text(i)) && u.text(i+1) == "(" {
		i = u.after(i + 1)
	}
	return i
}
