format: 1
name: rocrand
title: rocRAND
needs: [hip]
