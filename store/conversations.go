package store

import (
	"encoding/json"
	"time"
)

// Conversations has the one that each user is having on the pages.
const Conversations Bucket[Conversation] = "conversations"

// ConversationsKept is how long one lasts after its last question.
const ConversationsKept = 12 * time.Hour

// Conversation is for the server alone to read.
type Conversation struct {
	At      time.Time       `json:"at"`
	Content json.RawMessage `json:"content"`
}
