#!/usr/bin/env bash
# dpkg-shlibdeps, without the runners for devices: they use the libraries of the machines that they are sent to.
words=()
for word in "$@"; do
    [[ $word == */tunewright-runner-* ]] || words+=("$word")
done
exec dpkg-shlibdeps "${words[@]}"
