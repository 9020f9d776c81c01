package server

var listAttempts = routeAttempts{}
