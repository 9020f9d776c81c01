package monitor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"jobcoach/internal/service/history"
	"jobcoach/store"
)

// cleanUp drops what has expired and scores the predictor, once a day. It has a batch of its own, so that it never
// commits what a failed step left in the pass's.
func (p *pass) cleanUp(ctx context.Context) error {
	if p.wasCleanedToday() {
		return nil
	}
	var b store.Batch
	var tokensErr error
	for _, bucket := range []store.Bucket[store.Token]{store.Tokens, store.RevokedTokens} {
		tokens, err := bucket.All(ctx, p.Store)
		tokensErr = errors.Join(tokensErr, err)
		for hash, token := range tokens {
			if !token.Expires.IsZero() && token.Expires.Before(p.now) {
				bucket.Delete(&b, hash)
			}
		}
	}
	var historyErr error
	if p.Config.KeepHistory > 0 {
		historyErr = p.Store.DeleteJobsBefore(ctx, p.now.Add(-p.Config.KeepHistory), nil)
	}
	scoreErr := history.RenewCalibration(ctx, p.Store, &b)
	mailErr := p.deleteOldMail(ctx, &b)
	conversationsErr := p.deleteOldConversations(ctx, &b)
	// What failed waits for tomorrow too, or one damaged record would slow every pass.
	p.markCleaned(&b)
	if err := errors.Join(tokensErr, historyErr, scoreErr, mailErr, conversationsErr, p.Store.Apply(ctx, b)); err != nil {
		return fmt.Errorf("the daily upkeep of the store: %w", err)
	}
	return nil
}

func (p *pass) logKeptSince() time.Time { return p.now.Add(-cmp.Or(p.Config.KeepLog, 90*day)) }

// deleteOldMail drops the mails that are as old as the entries that leave the log, and the previews that were not sent.
func (p *pass) deleteOldMail(ctx context.Context, b *store.Batch) error {
	mails, mailsErr := store.Mails.All(ctx, p.Store)
	for id, m := range mails {
		if m.Delivery.At.Before(p.logKeptSince()) {
			store.Mails.Delete(b, id)
			store.MailTexts.Delete(b, id)
		}
	}
	drafts, draftsErr := store.Drafts.All(ctx, p.Store)
	for id, letter := range drafts {
		if p.now.Sub(letter.Written) > store.DraftsKept {
			store.Drafts.Delete(b, id)
		}
	}
	return errors.Join(mailsErr, draftsErr)
}

func (p *pass) deleteOldConversations(ctx context.Context, b *store.Batch) error {
	conversations, err := store.Conversations.All(ctx, p.Store)
	for key, c := range conversations {
		if p.now.Sub(c.At) > store.ConversationsKept {
			store.Conversations.Delete(b, key)
		}
	}
	return err
}
