<?xml version="1.0" encoding="UTF-8"?>
<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">
<url><loc>{{.Origin}}/guides/</loc></url>
<url><loc>{{.Origin}}/guides/basil/</loc></url>
<url><loc>{{.Origin}}/guides/pea-shoots/</loc></url>
<url><loc>{{.Origin}}/guides/mint/</loc></url>
<url><loc>{{.Origin}}/guides/chillies/</loc></url>
</urlset>
