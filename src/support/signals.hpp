// Keeping the application's signals away from threads that are not its own.
#pragma once

#include <pthread.h>

#include <csignal>

namespace clutch {

// Blocks every signal on this thread while it lives. A thread that starts meanwhile inherits that, so there is no
// moment at which it could take one.
class BlockedSignals {
 public:
  BlockedSignals() {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before_);
  }
  BlockedSignals(const BlockedSignals&) = delete;
  BlockedSignals& operator=(const BlockedSignals&) = delete;
  ~BlockedSignals() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

 private:
  sigset_t before_{};
};

}  // namespace clutch
