// Package stream moves rows between the fragments of a statement, which meet in no other way.
//
//	Sender ─┐                  ┌─► Receiver      one bounded queue for each stream and receiving site
//	Sender ─┴─► Transport ─────┴─► Receiver
//
// A full queue holds back only the senders of its own stream. Every node reads a fragment's streams in the same
// order, each to its end, and hangs up on those it will not read; so no cycle of waiting can form.
package stream

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/tenondb/tenon/internal/memory"
	"github.com/tenondb/tenon/internal/plan"
	"github.com/tenondb/tenon/internal/vector"
)

// Transport carries one statement's streams. It is safe for concurrent use.
type Transport interface {
	// Send takes over one use of the message, and waits for room. It returns false if the receiver has hung up.
	Send(ctx context.Context, to Address, m *Message) (bool, error)
	// Finish says that one sender has sent everything. A sender that fails must not call it.
	Finish(to Address)
	// Fail makes Receive return the error from now on. Only the first one counts.
	Fail(to Address, err error)
	// Receive returns the next message, or nil once every sender has finished.
	Receive(ctx context.Context, at Address) (*Message, error)
	// HangUp says that nothing more will be read. It may be repeated.
	HangUp(at Address)
}

// Address is the receiving end of a stream at one site.
type Address struct {
	Stream plan.StreamID
	Site   plan.Site
}

// Message is any number of rows, which all its receivers share.
type Message struct {
	Rows   *vector.Batch
	region *memory.Region
	uses   atomic.Int32
}

// Done ends one use of the message.
func (m *Message) Done() {
	if m.uses.Add(-1) == 0 {
		m.region.Drop()
	}
}

// queueDepth is the credit of a receiver, in messages.
const queueDepth = 8

// Queues is the Transport between nodes in one process.
type Queues map[Address]*queue

type queue struct {
	messages chan *Message
	senders  atomic.Int32
	hungUp   chan struct{}
	hangUp   sync.Once
	// failure is cancelled with the error of a sender.
	failure context.Context
	fail    context.CancelCauseFunc
}

// NewQueues returns a transport for the streams that the fragments send.
func NewQueues(fragments []*plan.Fragment, nodes int) Queues {
	queues := Queues{}
	for _, f := range fragments {
		if f.Send == nil {
			continue
		}
		for _, site := range f.Send.Kind.Destination().Sites(nodes) {
			q := &queue{messages: make(chan *Message, queueDepth), hungUp: make(chan struct{})}
			q.failure, q.fail = context.WithCancelCause(context.Background())
			q.senders.Store(int32(len(f.Site.Sites(nodes))))
			queues[Address{f.Send.Stream, site}] = q
		}
	}
	return queues
}

// Send implements Transport.
func (t Queues) Send(ctx context.Context, to Address, m *Message) (bool, error) {
	select {
	case t[to].messages <- m:
		return true, nil
	case <-t[to].hungUp:
		m.Done()
		return false, nil
	case <-ctx.Done():
		return false, ctx.Err()
	}
}

// Finish implements Transport.
func (t Queues) Finish(to Address) {
	if t[to].senders.Add(-1) == 0 {
		close(t[to].messages)
	}
}

// Fail implements Transport.
func (t Queues) Fail(to Address, err error) { t[to].fail(err) }

// Receive implements Transport.
func (t Queues) Receive(ctx context.Context, at Address) (*Message, error) {
	select {
	case m := <-t[at].messages:
		return m, nil
	case <-t[at].failure.Done():
		return nil, context.Cause(t[at].failure)
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// HangUp implements Transport.
func (t Queues) HangUp(at Address) { t[at].hangUp.Do(func() { close(t[at].hungUp) }) }
