package wire

import (
	"crows.example/crows/internal/nest/unattended"
)

// AddressedHook is a hook with the address at which programs call it.
type AddressedHook struct {
	unattended.Hook

	URL string `json:"url" doc:"POST to it with the secret as a bearer token, or signed in X-Hub-Signature-256. That gives 202 and a msg_id."`
}
