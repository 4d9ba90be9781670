// The source of the precompiled header. Where g++ cannot use that, this leads on to the real one.
#include_next <bits/stdc++.h>
