package stream

import "github.com/tenondb/tenon/internal/exec"

// Receiver is the source that reads a stream.
type Receiver struct {
	Transport Transport
	At        Address
	// Readers is how many workers take messages. With one, a sender's rows keep their order.
	Readers int
}

// Morsels implements exec.Source: each reader's share of the stream is one.
func (r *Receiver) Morsels() int { return r.Readers }

// Read implements exec.Source.
func (r *Receiver) Read(w *exec.Worker, _ int, next exec.Consumer) error {
	for {
		m, err := r.Transport.Receive(w.Context, r.At)
		if m == nil {
			return err
		}
		err = w.EmitBatch(m.Rows, next)
		m.Done()
		if err != nil {
			return err
		}
	}
}
