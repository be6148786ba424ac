// Has the dynamic loader take redden's stand-ins in place of NVIDIA's libraries, wherever a program looks for them.
//
// A search path cannot do that: Python's wheels name their libraries' folder in an RPATH, which comes first, or open
// them by their full paths. This is an auditing library (see rtld-audit(7)), and lies beside the stand-ins.

#define _GNU_SOURCE
#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

// The build script defines REPLACED and FALLBACKS, as lists of sonames.
static const char *const replaced[] = {REPLACED NULL};
static const char *const fallbacks[] = {FALLBACKS NULL};

// The loader is looking for what an object needs, and not for what the program has asked it to open.
static int is_loading_dependencies;

unsigned la_version(unsigned version) { return version < LAV_CURRENT ? version : LAV_CURRENT; }

void la_activity(uintptr_t *cookie, unsigned activity) { is_loading_dependencies = activity == LA_ACT_ADD; }

// The soname of which `path` is a file: libcublas.so.13.1.0.3 is one of libcublas.so.13.
static const char *soname_of(const char *path, const char *const *sonames) {
    const char *name = basename(path);
    for (; *sonames; sonames++) {
        size_t length = strlen(*sonames);
        if (strncmp(name, *sonames, length) == 0 && (name[length] == 0 || name[length] == '.')) break;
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

char *la_objsearch(const char *name, uintptr_t *cookie, unsigned stage) {
    const char *soname;
    if (stage == LA_SER_ORIG && (soname = soname_of(name, replaced))) return (char *)beside_this("", soname, name);
    // The default folders come last, after the loader's cache of them.
    if (stage == LA_SER_DEFAULT && is_loading_dependencies && (soname = soname_of(name, fallbacks)) && access(name, F_OK) != 0)
        return (char *)beside_this("fallback/", soname, name);
    return (char *)name;
}
