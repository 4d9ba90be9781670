// Greedy: each mark goes to the first position that repeats no distance.
#include <cstdio>

int main() {
  int n, marks[20], count = 0;
  static bool measured[100001];
  if (std::scanf("%d", &n) != 1) return 1;
  for (int position = 0; count < n; position++) {
    bool fits = true;
    for (int j = 0; j < count; j++) fits = fits && !measured[position - marks[j]];
    if (!fits) continue;
    for (int j = 0; j < count; j++) measured[position - marks[j]] = true;
    marks[count++] = position;
    std::printf("%d\n", position);
  }
}
