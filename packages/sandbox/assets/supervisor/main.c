// usage: supervisor USER LINK. USER is the id to take, or 0 to keep this one. For LINK, see link.c.
#include "supervisor.h"
#include <sys/signalfd.h>

static void serve(Frame *frame) {
  switch (frame->type) {
    case 'R': start_job(frame); break;
    case 'W': begin_upload(frame); break;
    case 'D': continue_upload(frame); break;
    case 'E': end_upload(frame); break;
    case 'G': send_file(frame); break;
    default: steer_job(frame);
  }
}

int main(int count, char **arguments) {
  // Anywhere else, killing every process would reach beyond the sandbox.
  if (count != 3 || getpid() != 1) die("the supervisor must be process 1 of a sandbox");
  open_link(arguments[2]);
  confine_self(atol(arguments[1]));
  signal(SIGPIPE, SIG_IGN);
  sigset_t exits;
  sigemptyset(&exits);
  sigaddset(&exits, SIGCHLD);
  sigprocmask(SIG_BLOCK, &exits, NULL);
  int exits_fd = signalfd(-1, &exits, SFD_CLOEXEC | SFD_NONBLOCK);
  if (exits_fd < 0) die("signalfd");
  send_done(0, "0");

  for (;;) {
    struct pollfd fds[2 + 3 * MAX_JOBS] = {{STDIN_FILENO, POLLIN, 0}, {exits_fd, POLLIN, 0}};
    int timeout_ms;
    int watched = watch_jobs(fds + 2, &timeout_ms);
    if (poll(fds, 2 + watched, timeout_ms) < 0 && errno != EINTR) die("poll");
    struct signalfd_siginfo ignored;
    while (fds[1].revents && read(exits_fd, &ignored, sizeof ignored) > 0) {}
    if (fds[0].revents) {
      Frame frame;
      // The host has closed the sandbox, or died. The kernel kills every process here when this one exits.
      if (!read_frame(&frame)) return 0;
      serve(&frame);
      free(frame.data);
    }
    tend_jobs();
  }
}
