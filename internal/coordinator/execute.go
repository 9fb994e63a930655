package coordinator

import (
	"context"
	"errors"
	"sync"

	"github.com/tenondb/tenon/internal/datanode"
	"github.com/tenondb/tenon/internal/exec"
	"github.com/tenondb/tenon/internal/exec/stream"
	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/sqlerr"
	"github.com/tenondb/tenon/internal/storage"
)

// errFinished stops the senders whose rows nothing needs any more.
var errFinished = errors.New("the statement has finished")

// execute runs every fragment at each of its sites. The last one's rows go to results, or come back as chunks.
func (s *statement) execute(ctx context.Context, fragments []*plan.Fragment, results exec.Consumer) ([][]storage.Chunk, error) {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	tasks, err := s.tasks(ctx, fragments, results)
	if err != nil {
		return nil, err
	}
	var senders, roots sync.WaitGroup
	written := make([][][]storage.Chunk, len(tasks))
	failures := make([]error, len(tasks))
	for i, task := range tasks {
		run := func() {
			written[i], failures[i] = datanode.Run(task)
			// An error in computing some rows travels with them, and is harmless if nothing comes to read those.
			if failures[i] != nil && (task.Fragment.IsRoot() || !dependsOnValues(sqlerr.From(failures[i]).Code)) {
				stop(failures[i])
			}
		}
		switch {
		case !task.Fragment.IsRoot():
			senders.Go(run)
		case i < len(tasks)-1:
			roots.Go(run)
		default:
			run()
		}
	}
	roots.Wait()
	stop(errFinished)
	senders.Wait()

	// A sender that fails never ends its stream, so a root that succeeded had all the rows that it wanted.
	chunks := make([][]storage.Chunk, s.engine.config.Nodes)
	for i, task := range tasks {
		if task.Fragment.IsRoot() && failures[i] != nil {
			return nil, context.Cause(ctx)
		}
		for part, added := range written[i] {
			chunks[part] = append(chunks[part], added...)
		}
	}
	return chunks, nil
}

func (s *statement) tasks(ctx context.Context, fragments []*plan.Fragment, results exec.Consumer) (tasks []datanode.Task, err error) {
	config := s.engine.config
	transport, shelves := stream.NewQueues(fragments, config.Nodes), datanode.NewShelves(fragments, config.Nodes)
	for _, fragment := range fragments {
		if config.Stress.Serialize {
			if fragment, err = reencoded(fragment); err != nil {
				return nil, err
			}
		}
		sites := fragment.Site.Sites(config.Nodes)
		query := &exec.Query{
			Context: ctx, Memory: s.memory, Workers: (config.Threads + len(sites) - 1) / len(sites),
			BatchRows: config.Stress.BatchRows, ConstantHash: config.Stress.ConstantHash,
		}
		for _, site := range sites {
			tasks = append(tasks, datanode.Task{
				Fragment: fragment, Site: site, Nodes: config.Nodes, Query: query,
				Tables: s.version, Transport: transport, Shelves: shelves, Results: results, ShareRead: s.shareRead,
			})
		}
	}
	return tasks, nil
}

func reencoded(fragment *plan.Fragment) (*plan.Fragment, error) {
	encoded, err := fragment.Encode()
	if err != nil {
		return nil, err
	}
	return plan.DecodeFragment(encoded)
}
