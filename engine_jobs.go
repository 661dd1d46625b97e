package crows

import "crows.example/crows/internal/turn/jobs"

// jobKinds gives the background work that the engine does. A commit asks for some with QueueJob.
func (en *engine) jobKinds() map[string]jobs.Kind {
	kinds := map[string]jobs.Kind{
		eraseTopicKind: {Run: en.door.eraseTopicJob},
		embedJob:       {Run: en.embedRoom},
	}
	if !en.plugs.Brief {
		kinds[tickJob] = jobs.Kind{Run: en.door.tick}
	}
	if en.notifier != nil {
		kinds[noticeJob] = jobs.Kind{Run: (&postman{Flock: en.door}).send, Linger: noticeLinger}
	}
	return kinds
}
