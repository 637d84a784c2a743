package dev.baton.engine.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.baton.InitData;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class InitDataFileTest {
    @Test
    void readsWhatAClientWritesUnescaped() {
        InitData data = parse("""
                <wu_name>a&b</wu_name>
                <user_name>Ren&#195;&#169;e</user_name>
                <using_sandbox/>
                <app_file>one</app_file><app_file>two</app_file>
                <host_info><p_ncpus>8</p_ncpus></host_info>
                <checkpoint_period>60.000000</checkpoint_period>""");
        assertThat(data.workunit()).isEqualTo("a&b");
        assertThat(data.text("user_name")).hasValue("Renée");
        assertThat(data.text("using_sandbox")).hasValue("1");
        assertThat(data.text("app_file")).hasValue("one\ntwo");
        assertThat(data.number("host_info/p_ncpus", 0)).isEqualTo(8);
        assertThat(data.checkpointPeriod()).hasMinutes(1);
        assertThatThrownBy(() -> data.number("wu_name", 0)).hasMessageContaining("<wu_name> is not a number");
    }

    @ParameterizedTest
    @ValueSource(strings = {"<gpu_device_num>7</gpu_device_num>", "<a><b></a> & <", "</app_init_data>", "<!-- open"})
    void preferencesAreKeptAsTextAndDisturbNothing(String preferences) {
        InitData data = parse(
                "<project_preferences>" + preferences + "</project_preferences><gpu_device_num>1</gpu_device_num>");
        assertThat(data.projectPreferences()).isEqualTo(preferences);
        assertThat(data.text("gpu_device_num")).hasValue("1");
    }

    @Test
    void secretsAreKnownAndNeverPrinted() {
        InitData data = parse("<authenticator>account-key</authenticator>"
                + "<proxy_info><http_user_passwd>password</http_user_passwd></proxy_info>");
        assertThat(InitDataFile.secrets(data)).contains("account-key", "password");
        assertThat(data.toString()).doesNotContain("account-key");
    }

    private static InitData parse(String elements) {
        return InitDataFile.parse("<app_init_data>\n" + elements + "\n</app_init_data>\n");
    }
}
