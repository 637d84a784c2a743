/** BOINC's not-quite-XML: one repair step, then Jackson's streaming parser. */
@NullMarked
package dev.baton.engine.xml;

import org.jspecify.annotations.NullMarked;
