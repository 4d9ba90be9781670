// Usage: chk INPUT OUTPUT ANSWER. The answer file holds the length of the shortest ruler.
#include <cstdio>

constexpr int kMaxMarks = 20, kMaxPosition = 100000;

static int reject(const char* reason) {
  std::puts(reason);
  return 1;
}

int main(int, char** argv) {
  std::FILE* input = std::fopen(argv[1], "r");
  std::FILE* output = std::fopen(argv[2], "r");
  std::FILE* answer = std::fopen(argv[3], "r");
  int n, best;
  if (std::fscanf(input, "%d", &n) != 1 || std::fscanf(answer, "%d", &best) != 1) return 3;

  static bool measured[kMaxPosition + 1];
  int marks[kMaxMarks];
  for (int i = 0; i < n; i++) {
    if (std::fscanf(output, "%9d", &marks[i]) != 1 || marks[i] > kMaxPosition) return reject("expected a position");
    if (i == 0 ? marks[i] != 0 : marks[i] <= marks[i - 1]) return reject("positions must increase from 0");
    for (int j = 0; j < i; j++) {
      if (measured[marks[i] - marks[j]]) return reject("a distance occurs twice");
      measured[marks[i] - marks[j]] = true;
    }
  }
  char extra;
  if (std::fscanf(output, " %c", &extra) == 1) return reject("extra output");
  std::printf("Length %d. Ratio: %.6f\n", marks[n - 1], static_cast<double>(best) / marks[n - 1]);
}
