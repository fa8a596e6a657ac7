#!/bin/sh
# Debian's chat page posts to port 8080, wherever it was loaded from. llama-server gets a copy that posts to its own
# address. The package's files stay as dpkg recorded them.
# shellcheck source=../../scripts/common.sh
. "${0%/*}/../../scripts/common.sh"

served=/usr/share/llama.cpp/llama-server/default-ui
page=/usr/share/gfxforge/chat-page
[ -f $served/simplechat.js ] || exit 0

mkdir -p $page
cp -RL $served/. $page
sed -i 's|\(this\.baseURL = \).*:8080.;$|\1new URL(".", window.location.href).href.slice(0, -1);|' $page/simplechat.js
! grep -n 8080 $page/simplechat.js || fail "the chat page still names port 8080"
ln -sfn $page $served
