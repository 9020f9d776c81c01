package server

var statusAttempts = routeAttempts{}
