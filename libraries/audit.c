// Has the dynamic loader take redden's stand-ins in place of NVIDIA's libraries, wherever a program looks for them.
//
// A search path cannot do that: Python's wheels name their libraries' folder in an RPATH, which comes first, or open
// them by their full paths. This is an auditing library (see rtld-audit(7)), and lies beside the stand-ins.

#define _GNU_SOURCE
#include <dlfcn.h>
#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sendfile.h>
#include <unistd.h>

// The build script defines REPLACED and FALLBACKS, as lists of sonames.
static const char *const replaced[] = {REPLACED NULL};
static const char *const fallbacks[] = {FALLBACKS NULL};

// The loader is looking for what an object needs, and not for what the program has asked it to open.
static int is_loading_dependencies;

unsigned la_version(unsigned version) { return version < LAV_CURRENT ? version : LAV_CURRENT; }

void la_activity(uintptr_t *cookie, unsigned activity) { is_loading_dependencies = activity == LA_ACT_ADD; }

// What follows the stem of a library's name. A wheel that carries a copy puts a hash first: libcublas-2c4f01ab.so.12.
static const char *after_hash(const char *rest) {
    int has_hash = (rest[0] == '-' || rest[0] == '.') && strspn(rest + 1, "0123456789abcdef") == 8;
    return has_hash ? rest + 9 : rest;
}

// The soname of which `path` is a file: libcublas.so.13.1.0.3 is one of libcublas.so.13.
static const char *soname_of(const char *path, const char *const *sonames) {
    const char *name = basename(path);
    for (; *sonames; sonames++) {
        const char *ending = strstr(*sonames, ".so.");
        size_t stem = ending - *sonames, length = strlen(ending);
        if (strncmp(name, *sonames, stem) != 0) continue;
        const char *rest = after_hash(name + stem);
        if (strncmp(rest, ending, length) == 0 && (rest[length] == 0 || rest[length] == '.')) break;
    }
    return *sonames;
}

// The loader holds its lock, and copies the answer.
static const char *beside_this(const char *subfolder, const char *soname, const char *otherwise) {
    static char path[PATH_MAX];
    Dl_info own;
    if (!dladdr(path, &own)) return otherwise;
    int folder = basename(own.dli_fname) - own.dli_fname;
    int length = snprintf(path, sizeof path, "%.*s%s%s", folder, own.dli_fname, subfolder, soname);
    return length < PATH_MAX ? path : otherwise;
}

// An object's symbol versions name the library that it needs. The loader learns a second name only for a file that it has
// not loaded yet, so each such name gets a copy of the stand-in.
static const char *copy_named(const char *name, const char *soname) {
    char partial[PATH_MAX + 8];
    int from = open(beside_this("", soname, ""), O_RDONLY | O_CLOEXEC);
    const char *path = beside_this("renamed-", name, name);
    snprintf(partial, sizeof partial, "%s.XXXXXX", path);
    int to = from >= 0 && access(path, F_OK) != 0 ? mkostemp(partial, O_CLOEXEC) : -1;
    if (to >= 0) {
        ssize_t sent;
        while ((sent = sendfile(to, from, NULL, INT_MAX)) > 0) {}
        if (close(to) != 0 || sent != 0 || rename(partial, path) != 0) unlink(partial);
    }
    if (from >= 0) close(from);
    return path;
}

char *la_objsearch(const char *name, uintptr_t *cookie, unsigned stage) {
    const char *soname;
    if (stage == LA_SER_ORIG && (soname = soname_of(name, replaced))) {
        int is_renamed = !strchr(name, '/') && strcmp(name, soname) != 0;
        return (char *)(is_renamed ? copy_named(name, soname) : beside_this("", soname, name));
    }
    // The default folders come last, after the loader's cache of them.
    if (stage == LA_SER_DEFAULT && is_loading_dependencies && (soname = soname_of(name, fallbacks)) && access(name, F_OK) != 0)
        return (char *)beside_this("fallback/", soname, name);
    return (char *)name;
}
