/** All that a science app imports, and Baton's rules as pure functions. It has no native code and needs no library. */
module dev.baton {
    requires static org.jspecify;

    exports dev.baton;
    exports dev.baton.device;
    exports dev.baton.rules;
    exports dev.baton.spi;

    uses dev.baton.spi.JobRuntime;
}
