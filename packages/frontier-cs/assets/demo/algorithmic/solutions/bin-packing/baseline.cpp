// First fit: each item goes into the first bin that has room.
#include <cstdio>

int main() {
  int n, capacity, load[301] = {};
  if (std::scanf("%d %d", &n, &capacity) != 2) return 1;
  for (int size; std::scanf("%d", &size) == 1;) {
    int bin = 1;
    while (load[bin] + size > capacity) bin++;
    load[bin] += size;
    std::printf("%d\n", bin);
  }
}
