package app

import (
	"jobcoach/internal/config"
	"jobcoach/internal/config/load"
	"jobcoach/internal/config/yamlfile"
	"jobcoach/internal/mail"
	"jobcoach/llm"
	"jobcoach/monitor"
)

// SettingsChecks need the packages that use a setting.
var SettingsChecks = []yamlfile.Check{
	yamlfile.CheckOf(monitor.CheckSchedule), yamlfile.CheckOf(mail.CheckDirectory), yamlfile.CheckOf(llm.CheckLanguage),
}

// LoadSettings is load.Settings with every check.
func LoadSettings(named string) (config.Config, error) {
	return load.Settings(named, SettingsChecks...)
}
