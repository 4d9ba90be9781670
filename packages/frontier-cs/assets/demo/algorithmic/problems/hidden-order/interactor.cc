// Usage: interactor INPUT OUTPUT ANSWER. The answer file holds the rank of each stone. The ruling goes to stderr.
#include <math.h>

#include <cstdio>

constexpr int kMaxStones = 100, kMaxWeighings = 10000;

static int reject(const char* reason) {
  std::fputs(reason, stderr);
  return 1;
}

static bool readStone(int n, int& stone) { return std::scanf("%9d", &stone) == 1 && stone >= 1 && stone <= n; }

int main(int, char** argv) {
  std::FILE* input = std::fopen(argv[1], "r");
  std::FILE* answer = std::fopen(argv[3], "r");
  int n, rank[kMaxStones + 1];
  if (std::fscanf(input, "%d", &n) != 1) return 3;
  for (int stone = 1; stone <= n; stone++) {
    if (std::fscanf(answer, "%d", &rank[stone]) != 1) return 3;
  }

  std::printf("%d\n", n);
  int weighings = 0;
  for (;;) {
    std::fflush(stdout);
    char action;
    int a, b;
    if (std::scanf(" %c", &action) != 1) return reject("no final answer");
    if (action == '!') break;
    if (action != '?' || !readStone(n, a) || !readStone(n, b)) return reject("expected ? and two stones");
    if (++weighings > kMaxWeighings) return reject("too many weighings");
    std::printf("%d\n", rank[a] < rank[b]);
  }
  for (int place = 1, stone; place <= n; place++) {
    if (!readStone(n, stone) || rank[stone] != place) return reject("wrong order");
  }
  const double ratio = ceil(lgamma(n + 1) / log(2) - 1e-9) / fmax(weighings, 1);
  std::fprintf(stderr, "%d weighings. Ratio: %.6f, RatioUnbounded: %.6f\n", weighings, fmin(ratio, 1), ratio);
}
