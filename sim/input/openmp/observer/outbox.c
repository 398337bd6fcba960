#include "sim/input/openmp/observer/outbox.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

enum { BATCH_BYTES = 32 << 10 };

static int channel = -1;
static GString *batch;

void outbox_open(int descriptor)
{
    channel = descriptor;
    fcntl(channel, F_SETFD, FD_CLOEXEC);
    batch = g_string_new(NULL);
}

bool outbox_is_open(void)
{
    return channel >= 0;
}

void outbox_close(void)
{
    close(channel);
    channel = -1;
}

static void flush(void)
{
    const int saved_errno = errno;
    for (size_t sent = 0; outbox_is_open() && sent < batch->len;) {
        const ssize_t count = write(channel, batch->str + sent, batch->len - sent);
        if (count < 0 && errno != EINTR)
            outbox_close();
        sent += (size_t)MAX(count, 0);
    }
    if (batch != NULL)
        g_string_truncate(batch, 0);
    errno = saved_errno;
}

void outbox_send(MessageKind kind, GVariant *message)
{
    g_autoptr(GVariant) owned = g_variant_ref_sink(message);
    if (!outbox_is_open())
        return;
    const MessageHeader header = {kind, g_variant_get_size(owned)};
    g_string_append_len(batch, (const char *)&header, sizeof header);
    g_string_append_len(batch, g_variant_get_data(owned), (gssize)header.size);
    if (kind != MESSAGE_STEP || batch->len >= BATCH_BYTES)
        flush();
}

GVariant *outbox_text(const char *text)
{
    return g_variant_new_take_string(g_utf8_make_valid(text, -1));
}
