package cli

import (
	"flag"
	"strings"
)

// List declares a flag whose patterns, given again or between commas, are added to list.
func List(flags *flag.FlagSet, list *[]string, name, usage string) {
	flags.Func(name, usage+"; a comma-separated `list`, where * is any text", func(text string) error {
		for item := range strings.SplitSeq(text, ",") {
			*list = append(*list, strings.TrimSpace(item))
		}
		return nil
	})
}
