// Insertion sort: each stone is weighed against its neighbours until it finds its place.
#include <cstdio>

static bool lighter(int a, int b) {
  std::printf("? %d %d\n", a, b);
  std::fflush(stdout);
  int reply;
  return std::scanf("%d", &reply) == 1 && reply == 1;
}

int main() {
  int n, order[100];
  if (std::scanf("%d", &n) != 1) return 1;
  for (int stone = 1; stone <= n; stone++) {
    int place = stone - 1;
    for (; place > 0 && lighter(stone, order[place - 1]); place--) order[place] = order[place - 1];
    order[place] = stone;
  }
  std::printf("!");
  for (int place = 0; place < n; place++) std::printf(" %d", order[place]);
  std::printf("\n");
}
