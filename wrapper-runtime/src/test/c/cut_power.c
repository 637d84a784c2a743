/* Stops the ext4 file system at a mount point as a power cut would: whatever it has not yet written is lost. */
#include <fcntl.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/stat.h>

#define SHUT_DOWN _IOR('X', 125, unsigned)
enum { WITHOUT_FLUSHING_THE_JOURNAL = 2 };

int main(int count, char **words) {
    unsigned how = WITHOUT_FLUSHING_THE_JOURNAL;
    struct stat own, parent;
    int directory = open(words[1], O_RDONLY | O_DIRECTORY);
    /* On a directory where nothing is mounted, this would stop the computer's own disk. */
    if (fstat(directory, &own) || fstatat(directory, "..", &parent, 0) || own.st_dev == parent.st_dev)
        return fprintf(stderr, "%s is not a mount point\n", words[1]), 1;
    return ioctl(directory, SHUT_DOWN, &how) ? perror(words[1]), 1 : 0;
}
