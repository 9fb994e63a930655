package main

import (
	"bytes"
	"errors"
	"os"
	"runtime/pprof"

	"github.com/google/pprof/profile"
)

// profiler gathers one CPU profile from many stretches of time. With no path, it does nothing.
type profiler struct {
	path    string
	current bytes.Buffer
	parts   []*profile.Profile
}

func (p *profiler) start() error {
	if p.path == "" {
		return nil
	}
	p.current.Reset()
	return pprof.StartCPUProfile(&p.current)
}

func (p *profiler) stop() error {
	if p.path == "" {
		return nil
	}
	pprof.StopCPUProfile()
	part, err := profile.Parse(&p.current)
	if err == nil {
		p.parts = append(p.parts, part)
	}
	return err
}

func (p *profiler) write() error {
	if len(p.parts) == 0 {
		return nil
	}
	merged, err := profile.Merge(p.parts)
	if err != nil {
		return err
	}
	file, err := os.Create(p.path)
	if err != nil {
		return err
	}
	return errors.Join(merged.Write(file), file.Close())
}
