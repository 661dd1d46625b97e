package crows

import "crows.example/crows/internal/jobs"

// jobKinds gives the background work that the engine does. A commit asks for some with QueueJob.
func (en *engine) jobKinds() map[string]jobs.Kind {
	return map[string]jobs.Kind{
		eraseTopicKind: {Run: en.door.eraseTopicJob},
	}
}
