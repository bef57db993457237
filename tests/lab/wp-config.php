<?php
// Many sites in many guises from one tree: LAB_DATABASE picks the site, the file LAB_GUISE the rest.
$guise = getenv('LAB_GUISE') ? json_decode(file_get_contents(getenv('LAB_GUISE')), true) : null;
define('DB_NAME', getenv('LAB_DATABASE'));
define('DB_USER', 'root');
define('DB_PASSWORD', '');
define('DB_HOST', 'localhost:' . dirname(__DIR__) . '/db.sock');
define('DB_CHARSET', 'utf8mb4');
define('WP_HOME', rtrim($guise['home'] ?? 'http://127.0.0.1', '/'));
define('WP_SITEURL', WP_HOME);
$_SERVER['HTTP_HOST'] ??= '127.0.0.1';
$table_prefix = 'wp_';

// add_filter() for the time before WordPress is loaded.
function lab_filter(string $hook, callable $callback): void {
    $GLOBALS['wp_filter'][$hook][10][] = ['function' => $callback, 'accepted_args' => 1];
}

// The site contacts nobody.
define('WP_HTTP_BLOCK_EXTERNAL', true);
define('DISABLE_WP_CRON', true);
define('AUTOMATIC_UPDATER_DISABLED', true);
function wp_mail() { return true; }
lab_filter('pre_http_request', fn() => new WP_Error('lab', 'offline'));

function lab_close(string $route): void {
    $without = fn($start) => fn($endpoints) => array_filter(
        $endpoints, fn($path) => !str_starts_with($path, $start), ARRAY_FILTER_USE_KEY
    );
    lab_filter(...match ($route) {
        'rest' => ['rest_authentication_errors', fn() => new WP_Error('rest_disabled', 'Closed.', ['status' => 401])],
        'rest-users' => ['rest_endpoints', $without('/wp/v2/users')],
        'rest-comments' => ['rest_endpoints', $without('/wp/v2/comments')],
        'sitemap' => ['wp_sitemaps_enabled', fn() => false],
        'feed' => ['template_redirect', fn() => is_feed() && wp_die('No feed.', '', 404)],
    });
}

if ($guise) {
    $options = $guise['options'] + [
        'template' => $guise['theme'], 'stylesheet' => $guise['theme'],
        'permalink_structure' => $guise['permalinks'], 'rewrite_rules' => '',
    ];
    foreach ($options as $name => $value) lab_filter("pre_option_$name", fn() => $value);
    // Guises share a database, so none may store its rewrite rules.
    lab_filter('pre_update_option_rewrite_rules', fn() => '');
    lab_filter('locale', fn() => $guise['locale']);
    foreach ($guise['closed'] as $route) lab_close($route);
    lab_filter('muplugins_loaded', fn() => eval($guise['plugin']));
}

defined('ABSPATH') || define('ABSPATH', __DIR__ . '/');
require ABSPATH . 'wp-settings.php';
