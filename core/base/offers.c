#include "core/base/offers.h"

#include "core/base/text.h"

enum {
    MOST_OFFERS = 8
};

static GMutex lock;
static const char *offers[MOST_OFFERS];
static size_t n_offers;

void pm_offer(const char *meaning, const char *options)
{
    g_autofree char *printable = pm_printable(meaning);
    g_autofree char *text = g_strdup_printf("%s   # %s", options, printable);
    const char *offer = pm_intern(text);
    g_mutex_lock(&lock);
    size_t place = 0;
    while (place < n_offers && offers[place] != offer)
        place++;
    if (place == n_offers && n_offers < MOST_OFFERS)
        offers[n_offers++] = offer;
    g_mutex_unlock(&lock);
}

GPtrArray *pm_offers_take(const char *command)
{
    GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < n_offers; i++)
        g_ptr_array_add(lines, g_strconcat(command, " ", offers[i], NULL));
    n_offers = 0;
    return lines;
}
