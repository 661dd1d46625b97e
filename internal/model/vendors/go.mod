module crows.example/crows/internal/model/vendors

go 1.26.0

require (
	crows.example/crows v0.0.0
	github.com/anthropics/anthropic-sdk-go/v2 v2.19.0
	github.com/openai/openai-go/v3 v3.105.0
)

replace crows.example/crows => ../../..
