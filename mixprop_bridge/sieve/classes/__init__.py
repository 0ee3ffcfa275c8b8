"""The engine for more than two samples: wrong labels, class shares and the many-sample κ*."""
