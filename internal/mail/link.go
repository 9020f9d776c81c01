package mail

import "html"

// signInLetter answers a request for a link, which anyone may have made.
func signInLetter(link string) Email {
	const words = "Someone, we hope you, asked for a link to your jobs' pages. It works once, and for two hours. If it was not you, there is nothing to do."
	return Email{"Your link to jobcoach", wrap(words) + "\n\n" + link + "\n",
		"<p>" + html.EscapeString(words) + `</p><p><a href="` + html.EscapeString(link) + `">Sign in</a></p>`}
}
