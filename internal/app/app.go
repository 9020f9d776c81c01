// Package app builds the scheduler, store, service, monitor, mailer, assistant and server from the settings.
package app
