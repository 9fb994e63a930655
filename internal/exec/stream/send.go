package stream

import (
	"errors"
	"sync/atomic"

	"github.com/tenondb/tenon/internal/exec"
	"github.com/tenondb/tenon/internal/exec/eval"
	"github.com/tenondb/tenon/internal/memory"
	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/storage"
	"github.com/tenondb/tenon/internal/vector"
)

// A message is sent once it has so many batches' worth of rows, or so much text:
// enough to repay waking the receiver, and little enough to be still in cache.
const (
	messageBatches   = 4
	messageTextBytes = 1 << 20
)

// Sender is the sink that sends a fragment's rows.
type Sender struct {
	query     *exec.Query
	transport Transport
	send      *plan.Send
	keys      eval.List
	kinds     []vector.Kind
	inOrder   bool

	receivers []Address
	hungUp    []atomic.Bool
	listening atomic.Int32
	outboxes  [][]outbox // by worker, then by route
}

// outbox collects a message for some of the receivers.
type outbox struct {
	from, to int // in Sender.receivers
	region   *memory.Region
	rows     *vector.BatchBuilder
}

// NewSender returns the sink for a fragment that sends. One that follows exec.InOrder can keep the order.
func NewSender(q *exec.Query, transport Transport, f *plan.Fragment, nodes int, inOrder bool) (*Sender, error) {
	s := &Sender{query: q, transport: transport, send: f.Send, kinds: plan.Kinds(f.Root.Output()), inOrder: inOrder}
	for _, site := range f.Send.Kind.Destination().Sites(nodes) {
		s.receivers = append(s.receivers, Address{f.Send.Stream, site})
	}
	s.hungUp = make([]atomic.Bool, len(s.receivers))
	s.listening.Store(int32(len(s.receivers)))
	var err error
	s.keys, err = eval.CompileList(f.Send.Keys, f.Root.Output())
	return s, err
}

// Open implements exec.Sink.
func (s *Sender) Open(w *exec.Worker) (exec.Consumer, error) {
	if !s.inOrder || len(s.outboxes) == 0 {
		s.outboxes = append(s.outboxes, s.newRoutes())
	}
	routes := s.outboxes[len(s.outboxes)-1]
	add := func(route int, rows *vector.Batch) error { return s.add(w.Arena, &routes[route], rows) }
	return func(b *vector.Batch) error {
		keys, err := s.keys.Eval(w.Arena, b)
		if err != nil {
			return err
		}
		return storage.Split(w.Arena, b, keys, len(routes), add)
	}, nil
}

func (s *Sender) newRoutes() []outbox {
	if s.send.Kind != plan.Redistribute {
		return []outbox{{to: len(s.receivers)}}
	}
	routes := make([]outbox, len(s.receivers))
	for i := range routes {
		routes[i] = outbox{from: i, to: i + 1}
	}
	return routes
}

func (s *Sender) add(a *vector.Arena, box *outbox, rows *vector.Batch) error {
	full := messageBatches * s.query.BatchRows
	textBytes := 0
	for _, column := range rows.Columns {
		textBytes += a.TextBytes(column)
	}
	if half := rows.Rows / 2; half > 0 && textBytes > messageTextBytes {
		// A join can repeat one long text in every row of a batch.
		if err := s.add(a, box, a.SliceBatch(rows, 0, half)); err != nil {
			return err
		}
		return s.add(a, box, a.SliceBatch(rows, half, rows.Rows))
	}
	if box.rows != nil && (box.rows.Batch().Rows+rows.Rows > full || box.rows.TextBytes()+textBytes > messageTextBytes) {
		if err := s.flush(box); err != nil {
			return err
		}
		if err := s.start(box, full); err != nil {
			return err
		}
	}
	if box.rows == nil {
		if err := s.start(box, 0); err != nil {
			return err
		}
	}
	return box.rows.Append(a, rows)
}

// start begins a message with room for some rows.
func (s *Sender) start(box *outbox, rows int) error {
	box.region = s.query.Memory.Child()
	box.rows = vector.NewBatchBuilder(box.region, s.kinds)
	return box.rows.Reserve(rows)
}

func (s *Sender) flush(box *outbox) error {
	if box.rows == nil {
		return nil
	}
	m := &Message{Rows: box.rows.Batch(), region: box.region}
	m.uses.Store(int32(box.to - box.from))
	box.rows = nil
	for i := box.from; i < box.to; i++ {
		heard, err := s.transport.Send(s.query.Context, s.receivers[i], m)
		if err != nil {
			return err
		}
		if !heard && !s.hungUp[i].Swap(true) {
			s.listening.Add(-1)
		}
	}
	if s.listening.Load() == 0 {
		return exec.ErrEnough
	}
	return nil
}

// Finish implements exec.Sink.
func (s *Sender) Finish() error {
	for _, routes := range s.outboxes {
		for i := range routes {
			if err := s.flush(&routes[i]); err != nil && !errors.Is(err, exec.ErrEnough) {
				return err
			}
		}
	}
	for _, receiver := range s.receivers {
		s.transport.Finish(receiver)
	}
	return nil
}
