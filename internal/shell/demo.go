package shell

import (
	"context"
	_ "embed"
	"io"
	"strings"
)

// DemoNodes is the number of data nodes that the tour is written for.
const DemoNodes = 3

// tour is paragraphs of comments and the statements that they speak of.
//
//go:embed demo.sql
var tour string

// Demo prints each paragraph of the tour and then runs it.
func (s *Shell) Demo(ctx context.Context) error {
	quiet := *s
	quiet.Stderr = io.Discard // tags would only clutter the page
	for paragraph := range strings.SplitSeq(strings.TrimSpace(tour), "\n\n") {
		tell(s.Stdout, paragraph+"\n\n")
		if err := quiet.Run(ctx, paragraph); err != nil {
			return err
		}
	}
	return nil
}
