package mail

import "html"

// signInEmail answers a request for a link, which anyone may have made.
func signInEmail(link string) Email {
	const body = "Someone, we hope you, asked for a link to your jobs' pages. It works once, and for two hours. If it was not you, there is nothing to do."
	return Email{"Your link to jobcoach", wrap(body) + "\n\n" + link + "\n",
		"<p>" + html.EscapeString(body) + `</p><p><a href="` + html.EscapeString(link) + `">Sign in</a></p>`}
}
